"""Titles in and out of files."""
