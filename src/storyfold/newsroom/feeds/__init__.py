"""The newsroom's subscriptions, and turning their items into articles."""
