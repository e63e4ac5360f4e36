"""The Streamlit door: the parts that the pages are made of."""
