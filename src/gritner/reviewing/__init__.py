"""The local web app in which a person checks names and labels."""
