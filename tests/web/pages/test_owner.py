"""Signing out."""

import re

import servers
from serving import TOKEN, Served, ServedAnew, post


def is_owner(server, cookies):
    header = "; ".join(f"{name}={value}" for name, value in cookies.items())
    return server.client(Cookie=header).get("/owner/opml").is_success


def test_signing_out_ends_that_session_on_every_server_and_no_other(sql_url):
    with Served("--db", sql_url) as server, ServedAnew("--db", sql_url) as other:
        laptop, phone = server.client(), server.client()
        for client in (laptop, phone):
            post(client, "/owner/sign-in", token=TOKEN)
        copy = dict(laptop.cookies)
        key = re.search('name="form_key" value="(.*?)"', laptop.get("/owner").text)[1]
        assert is_owner(other, copy)
        post(laptop, "/owner/sign-in", token=TOKEN)  # as from a second tab
        post(laptop, "/owner/sign-out")
        assert [is_owner(each, copy) for each in (server, other)] == [False, False]
        thief = server.client(Cookie="; ".join(map("=".join, copy.items())))
        assert thief.post("/owner/feeds/1/remove", data={"form_key": key}).status_code == 403
        assert is_owner(server, phone.cookies)
        post(laptop, "/owner/sign-in", token=TOKEN)
        assert (is_owner(server, laptop.cookies), is_owner(server, copy)) == (True, False)


def test_signing_out_does_not_wait_for_a_writer(url_of):
    with Served("--db", db := url_of("sqlite")) as server, ServedAnew("--db", db) as other:
        post(laptop := server.client(), "/owner/sign-in", token=TOKEN)
        copy = dict(laptop.cookies)
        with servers.write_locked(db):
            assert post(laptop, "/owner/sign-out").status_code == 303
            assert not is_owner(server, copy)
        servers.eventually(lambda: not is_owner(other, copy))
