"""An editor's changes. Each is logged, and pins its stories, which the engine then never revises."""
