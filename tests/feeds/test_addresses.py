from storyfold.feeds.addresses import canonical, is_public


def test_which_addresses_are_public():
    """Only strings are compared here; nothing is contacted."""
    private = [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "fe80::1%eth0",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ]
    assert [address for address in (*private, "8.8.8.8", "2600::1") if is_public(address)] == [
        "8.8.8.8",
        "2600::1",
    ]


def test_links_that_differ_in_more_than_tracking_stay_apart():
    links = [
        "/a?id=1",
        "/a?id=2",
        "/A?id=1",
        "/a#post-1",
        "/a#post-2",
        "/a?q=%B0%A1",
        "/a?q=%B0%A2",
    ]
    assert len({canonical(f"https://example.com{link}") for link in links}) == len(links)
