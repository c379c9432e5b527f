"""The published figures: `store` keeps them, `intake` renews them, `pages` writes the docs."""
