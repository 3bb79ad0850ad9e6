"""The front page as one reader has it: less what they muted, and with what is new to them."""
