"""The pages and the API that staff use."""
