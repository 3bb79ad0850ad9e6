"""From waiting articles to stored stories."""
