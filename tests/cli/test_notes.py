"""What commands say of their work."""

import pytest


@pytest.fixture
def run(storyfold_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.csv").write_text("title\nMarlow bridge closed after cracks are found\n")
    return storyfold_command


def test_one_of_a_thing_is_told_in_the_singular(run):
    grouped = run("group", "one.csv", "--match", "Marlow").err
    assert "Read 1 row: " in grouped
    assert "1 of 1 row has no date" in grouped
    assert "1 article, 0 copies, 1 story.\n1 article matches, in 1 story.\n" in grouped
    assert "; in 1 story.\n" in run("add", "one.csv").err
    assert run("export").err == "1 article.\n"
    run("board", "vote", "posts", "a")
    assert run("board", "export", "posts").err == "Wrote 1 row of votes.\n"


def test_top_says_that_a_search_has_an_order_of_its_own(run):
    run("add", "one.csv")
    for flags in ([], ["--sort", "size"], ["--now", "latest"]):
        ran = run("top", "--search", "Marlow", *flags)
        assert "Marlow" in ran.out
        assert ("--sort and --now change nothing" in ran.err) == bool(flags)
