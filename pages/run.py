from arena_core.ui.run.page import show

show()
