"""The routes for programs: those under /api/v1, the site's own feeds, and its health."""
