from arena_core.ui.wizard import page

page.show()
