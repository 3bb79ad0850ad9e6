"""From a kernel's Python source to machine code: when, in which process, and where it is kept."""
