"""All of the newsroom's SQL, one file a noun.

The rest of the newsroom opens a transaction on a `Storage`, and calls the nouns that it offers:

    with storage.reading() as db:
        article = db.articles.get(name)

Only plain values and named records come out. Times are seconds since the epoch. A story is known
here by its number, and to users by its id: story 12 is "s12". An article has a number too, and what
users call its id is its `name` here. The tables' columns for numbers are called `id`.
"""
