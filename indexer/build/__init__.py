"""The sequence of a build, a refresh and an upgrade."""
