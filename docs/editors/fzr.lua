-- fzr in Neovim 0.7 or later. Copy this file to ~/.config/nvim/plugin/.
local group = vim.api.nvim_create_augroup("fzr", {})

vim.api.nvim_create_autocmd({ "BufNewFile", "BufRead" }, { group = group, pattern = "*.fzr", command = "setfiletype fzr" })

local clients = {} -- by root folder

local function attach(buffer)
  local folder = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":p:h")
  local repository = vim.fn.finddir(".git", vim.fn.escape(folder, " ,;") .. ";")
  local root = repository == "" and folder or vim.fn.fnamemodify(repository, ":p:h:h")
  local server = { name = "fzr", cmd = { "fzr", "lsp" }, root_dir = root }
  if vim.lsp.start then
    vim.lsp.start(server)
    return
  end
  if not (clients[root] and vim.lsp.get_client_by_id(clients[root])) then
    clients[root] = vim.lsp.start_client(server)
  end
  vim.lsp.buf_attach_client(buffer, clients[root])
end

local keys = {
  K = vim.lsp.buf.hover,
  gd = vim.lsp.buf.definition,
  gO = vim.lsp.buf.document_symbol,
  grr = vim.lsp.buf.references,
  grn = vim.lsp.buf.rename,
  gQ = vim.lsp.buf.format or vim.lsp.buf.formatting_sync,
}

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = "fzr",
  callback = function(event)
    vim.bo.commentstring = "// %s"
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    for key, action in pairs(keys) do
      vim.keymap.set("n", key, function() action() end, { buffer = event.buf })
    end
    attach(event.buf)
  end,
})

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = "fzr",
  callback = vim.schedule_wrap(function(event) -- after Neovim has cleared the syntax
    if not vim.api.nvim_buf_is_valid(event.buf) then
      return
    end
    vim.api.nvim_buf_call(event.buf, function()
      vim.cmd([[
        syntax keyword Keyword if then is and or not with IF THEN IS AND OR NOT WITH given expect within rises falls
        syntax match Keyword /^\s*\(override\|else\|rules\|table\|test\|promise\|param\|use\|query\|choose\|keep\|exactly\|at most\|at least\|never\)\>/
        syntax match Type /^\s*\(input\|var\|output\)\>\(\s\+\(relation\|signal\)\>\)\?/
        syntax match Keyword /\<for\ze\s\+\d\S*\s\+steps\?\>\|\(\<for\s\+\d\S*\s\+\)\@<=steps\?\>/
        syntax match Number /\<\d\+\(\.\d\+\)\?\([eE][+-]\?\d\+\)\?\>/
        syntax match Function /\<\K\k*\ze(/
        syntax match Identifier /`[^`]*`/
        syntax region String start=/"/ skip=/\\./ end=/"/ oneline
        syntax match Comment "//.*"
        syntax region Comment start="/\*" end="\*/"
      ]])
    end)
  end),
})
