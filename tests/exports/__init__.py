"""Exported projects, compared with the server."""
