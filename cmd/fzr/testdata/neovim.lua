-- Edits the model of TestNeovim by the keys that a user would press.
local function await(what, holds)
  assert(vim.wait(20000, holds, 5), "no " .. what .. " in " .. vim.inspect(vim.api.nvim_buf_get_lines(0, 0, -1, true)))
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "mx", false)
end

local function finding()
  return vim.diagnostic.get(0)[1] or {}
end

local function rename(name)
  vim.ui.input = function(_, confirm) confirm(name) end
  press("grn")
end

local function edit()
  await("error", function() return finding().code == "undefined" end)
  assert(vim.fn.getline(5):sub(finding().col + 1, finding().end_col) == "hihg", vim.inspect(finding()))
  assert(vim.fn.synIDattr(vim.fn.synID(1, 1, 1), "name") == "Comment", "no highlighting")

  press("5G0fhD")
  await("syntax error", function() return finding().code == "syntax" end)
  -- The menu opens only in insert mode, in which a script cannot wait.
  local offered = vim.lsp.buf_request_sync(0, "textDocument/completion", {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = { line = 4, character = 10 },
  }, 20000)[1].result
  vim.lsp.util.apply_text_edits({ offered[2].textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  press("A then y = 1<Esc>")
  await("mending", function() return finding().code == nil end)

  press("5G0f𠀀gd")
  await("definition", function() return vim.fn.line(".") == 2 end)
  assert(vim.fn.getline(2):sub(vim.fn.col(".")) == "𠀀 }")
  rename("𐐀x")
  await("new term", function() return vim.fn.getline(5):find("𐐀x") end)

  press("4G0wK")
  await("hover", function() return #vim.api.nvim_list_wins() == 2 end)
  local popup = vim.api.nvim_list_wins()[2]
  assert(table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, true)):find("How warm"))
  vim.api.nvim_win_close(popup, true)
  rename("🙂 ü")
  await("new variable", function() return vim.fn.getline(2):find("🙂") end)

  press("gQ")
  await("layout", function() return vim.fn.getline(3) == "output y" end)
  vim.cmd("write")

  press("4G0wgrr")
  await("references", function() return #vim.fn.getqflist() == 3 end)
end

local succeeded, failure = pcall(edit)
io.stderr:write(failure or "")
vim.cmd(succeeded and "qall!" or "cquit")
