"""The order of stories and of search terms: boards, votes and lists."""
