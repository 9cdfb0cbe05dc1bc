"""Drafts an API's interface.api from its vendor's header. See docs/adding-a-function.md."""
