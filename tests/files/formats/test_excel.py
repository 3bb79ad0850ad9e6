def test_a_cell_too_long_for_excel_is_reported(storyfold_command, tmp_path):
    (tmp_path / "a.txt").write_text("word " * 9000)
    assert (
        "1 cell was cut"
        in storyfold_command("dedupe", tmp_path / "a.txt", "-o", tmp_path / "a.xlsx").err
    )
