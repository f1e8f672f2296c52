"""The goal that demonstrations show, and their retargeting to other starts. docs/goals.md."""
