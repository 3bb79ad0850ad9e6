"""From vectors to groups: propose neighbours, and merge the most alike."""
