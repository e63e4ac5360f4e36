import streamlit as st
from arena_core.ui import browser

st.title("training")
st.text(str(browser.key()))
if st.button("x"):
    browser.remember("key", "abc")
