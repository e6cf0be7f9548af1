"""The formats of annotation tools and labelled data sets."""
