"""What a user needs to see to choose a threshold."""
