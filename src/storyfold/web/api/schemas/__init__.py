"""What the routes take and give. The classes' names are public, as OpenAPI schemas."""
