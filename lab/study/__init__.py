"""A study: files in a folder, read into frozen, validated types."""
