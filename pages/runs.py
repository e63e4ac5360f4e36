from arena_core.ui.history.page import show

show()
