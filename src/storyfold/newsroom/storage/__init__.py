"""All of the newsroom's SQL, one file a noun."""
