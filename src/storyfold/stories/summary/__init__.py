"""What a story says about itself."""
