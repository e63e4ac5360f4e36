from arena_core.ui.training.page import show

show()
