"""Transitions, spaces, the buffer and its views, and how state is stored."""
