"""What differs by language: detection, spellings, function words and endings."""
