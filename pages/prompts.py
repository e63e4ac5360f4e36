from arena_core.ui.library import page

page.show()
