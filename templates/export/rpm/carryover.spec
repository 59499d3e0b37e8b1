# rpm unpacks in name order, which would put the policy before the plugin. So the drop-in is a ghost that the package
# owns and puts in place last. It is written beforehand under a name that Claude Code ignores, since only a failure
# before the unpacking fails the install. The scriptlets are Lua, which rpm runs itself, so the package requires
# nothing; their arg[2] counts the versions that stay. The shared folders are not listed, or rpm would reset the mode of
# those that exist. Comments stay up here: further down they would become part of a scriptlet.
Name: {{slug}}
Version: {{packageVersion}}
Release: {{revision}}
Summary: The {{title}} plugin for Claude Code
License: {{license}}
BuildArch: noarch
AutoReqProv: no

%description
Installs the plugin under {{folder}} and enables it for every user
with one managed-settings drop-in.

%install
cp -Rp "%{_sourcedir}/tree/." "$RPM_BUILD_ROOT"

%pretrans -p <lua>
-- rpm unpacks through a link to a folder, and stops halfway where a folder is in a file's place.
local function refuse(path, what)
  error(path .. " is " .. what .. ". Remove it, then install again. Nothing was changed.", 0)
end
for file in pairs({
{{ownFiles}}
}) do
  if posix.stat(file, "type") == "directory" then refuse(file, "a folder, where {{title}} {{version}} has a file") end
  local way = file:match("^(.*)/")
  while way:find("{{folder}}/{{pluginFolder}}", 1, true) do
    if posix.readlink(way) then refuse(way, "a link, where {{title}} {{version}} has a folder") end
    way = way:match("^(.*)/")
  end
end

%pre -p <lua>
-- rpm compares only its own packages, so a version that a script or setup installed is compared here.
local manifest = tonumber(arg[2]) == 1 and io.open("{{folder}}/{{pluginFolder}}/{{manifest}}")
if manifest then
  local top = manifest:read("*a"):gsub("^[^{]*{", ""):gsub("%%b{}", "")
  manifest:close()
  local installed = top:match('"version"%%s*:%%s*"(%%d[%%w._+-]*)"')
  local function comparable(version)
    local numbers, rest = version:match("^([%%d.]*)([^+]*)")
    while numbers:find("%%.0*$") do numbers = numbers:gsub("%%.0*$", "") end
    return numbers .. (rest == "" and "" or "~" .. rest:gsub("%%-", "."))
  end
  if installed and rpm.vercmp(comparable(installed), comparable("{{version}}")) > 0 then
    if os.getenv("CARRYOVER_ALLOW_DOWNGRADE") ~= "1" then
      error("{{title}} " .. installed .. " is installed, so {{version}} would be a downgrade. To go back, set CARRYOVER_ALLOW_DOWNGRADE=1.")
    end
    print("Downgrading {{title}} from " .. installed .. " to {{version}}.")
  end
end

-- A killed rpm leaves files named NAME;ID behind, and the next may stumble over them.
local function sweep(path)
  for _, name in ipairs(posix.dir(path) or {}) do
    local child = path .. "/" .. name
    if name:find(";[0-9a-f]+$") then
      os.remove(child)
    elseif name ~= "." and name ~= ".." and not posix.readlink(child) then
      sweep(child)
    end
  end
end
sweep("{{folder}}/{{pluginFolder}}")

for _, folder in ipairs({ "{{folder}}", "{{folder}}/{{dropInFolder}}" }) do
  if posix.mkdir(folder) == 0 then posix.chmod(folder, "rwxr-xr-x") end
end
if posix.stat("{{dropInPath}}") then assert(io.open("{{dropInPath}}", "ab")):close() end
local file = assert(io.open("{{staged}}", "wb"))
local is_written = file:write("{{dropInContent}}") and file:flush()
file:close()
if not (is_written and posix.chmod("{{staged}}", "rw-r--r--") == 0) then
  os.remove("{{staged}}")
  error("{{dropInPath}} could not be written. Is the disk full?")
end

%posttrans -p <lua>
assert(os.rename("{{staged}}", "{{dropInPath}}"))
-- What setup or a script installed here is no package's, so rpm leaves it.
{{clear}}
clear("{{folder}}/{{kept}}", {})
clear("{{folder}}/{{pluginFolder}}", {
{{ownFiles}}
})

%preun -p <lua>
if tonumber(arg[2]) > 0 then return end
os.remove("{{dropInPath}}")

local function copy(from, to)
  if posix.stat(from, "type") ~= "directory" or posix.readlink(from) then return posix.link(from, to) end
  if posix.mkdir(to) == 0 then posix.chmod(to, "rwxr-xr-x") end
  for _, name in ipairs(posix.dir(from)) do
    if name ~= "." and name ~= ".." then copy(from .. "/" .. name, to .. "/" .. name) end
  end
end
local paths = { "{{folder}}/{{managedFile}}" }
for _, name in ipairs(posix.dir("{{folder}}/{{dropInFolder}}") or {}) do
  if name:find("^[^.].*%%.json$") then table.insert(paths, "{{folder}}/{{dropInFolder}}/" .. name) end
end
for _, path in ipairs(paths) do
  local file = io.open(path, "rb")
  local text = file and file:read("*a") or ""
  if file then file:close() end
  -- Only a declaration has an object as its "source": in an item of an allowlist, that is a string.
  if text:gsub("[%%c \092]", ""):find('"source":{[^}]*{{pluginFolderPattern}}["/]') then
    -- rpm deletes the package's files whatever names them, so the next scriptlet puts this copy in their place.
    copy("{{folder}}/{{pluginFolder}}", "{{folder}}/{{kept}}")
    print("The files of {{title}} stay, because " .. path .. " names them.")
    print('Take those entries out, or run "carryover uninstall" as root.')
    break
  end
end

%postun -p <lua>
if tonumber(arg[2]) > 0 then return end
-- Claude Code, run as root, leaves files of its own beside the plugin.
{{clear}}
clear("{{folder}}/{{pluginFolder}}", {})
if os.rename("{{folder}}/{{kept}}", "{{folder}}/{{pluginFolder}}") then
  -- They are still a rollout's files, but no package's.
  assert(io.open("{{folder}}/{{installedBy}}", "wb")):close()
end

%files
%defattr(-, root, root, 755)
{{folder}}/{{pluginFolder}}
%ghost %attr(644, root, root) {{dropInPath}}
