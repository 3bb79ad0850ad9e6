"""Finding the settings that would have ranked a log of votes best."""
