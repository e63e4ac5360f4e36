from arena_core.ui import explore

explore.show()
