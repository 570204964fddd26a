"""The paper's studies, on any pair of scenes."""
