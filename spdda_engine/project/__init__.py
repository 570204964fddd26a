"""All of an analyst's work as one immutable value: its edits, its file, and what it is ready for."""
