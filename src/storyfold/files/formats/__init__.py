"""One file a format, with its reader and its writer.

To add one, write a file that defines a `FileFormat`, and list it in `registry.FORMATS`. Import
a heavy library inside the function that needs it, since every format is loaded for every file.
"""
