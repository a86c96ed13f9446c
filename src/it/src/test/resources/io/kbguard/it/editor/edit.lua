-- Opens the file, prints its join-deadlock, cures that without saving, and prints that it is gone.
local function findings()
  return vim.diagnostic.get(0)
end

local function await(what, condition)
  assert(vim.wait(120000, condition, 20), what .. ': ' .. vim.inspect(findings()))
end

local function deadlock()
  return vim.iter(findings()):find(function(each)
    return each.code == 'join-deadlock'
  end)
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
await('no deadlock was reported', deadlock)
local at = deadlock()
local marked = vim.api.nvim_buf_get_text(0, at.lnum, at.col, at.end_lnum, at.end_col, {})
io.write(('%s on line %d: %s\n'):format(at.code, at.lnum, marked[1]))

vim.cmd('silent global/externalManaged/delete')
await('findings remain', function()
  return #findings() == 0
end)
io.write(('gone, modified: %s\n'):format(vim.bo.modified))
vim.cmd('quitall!')
