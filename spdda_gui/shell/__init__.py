"""The frame around the views: rail, menus, status bar, and the opening and saving of files."""
