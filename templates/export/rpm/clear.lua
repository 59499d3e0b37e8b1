local function clear(path, spared)
  if posix.stat(path, "type") == "directory" and not posix.readlink(path) then
    for _, name in ipairs(posix.dir(path)) do
      if name ~= "." and name ~= ".." then clear(path .. "/" .. name, spared) end
    end
  end
  if not spared[path] then os.remove(path) end
end
