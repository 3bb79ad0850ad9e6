"""What the pages and the report share: template parts, the style sheet, and words."""
