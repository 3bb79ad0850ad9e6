"""Strip what a newsroom or a web page puts around an article: labels, bylines and footers.

Rules look only at the start and the end of a text, and each needs positive evidence, so that an
equals sign, a bracket or the word "copyright" in the article itself is left alone.
"""
