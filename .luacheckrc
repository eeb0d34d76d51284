std = "luajit"
max_comment_line_length = false
files["examples/love"] = { std = "+love" }
