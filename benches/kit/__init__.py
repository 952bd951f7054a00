"""What the benchmark's scripts share. README.md, one folder up, has the map."""
