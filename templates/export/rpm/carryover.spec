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

%pre -p <lua>
-- rpm compares only its own packages, so a version that a script or setup installed is compared here.
local manifest = tonumber(arg[2]) == 1 and io.open("{{folder}}/{{pluginFolder}}/{{manifest}}")
if manifest then
  local top = manifest:read("*a"):gsub("^[^{]*{", ""):gsub("%%b{}", "")
  manifest:close()
  local installed = top:match('"version"%%s*:%%s*"(%%d+%%.%%d[%%d.]*)')
  local ours = ("{{version}}"):match("^%%d+%%.%%d[%%d.]*")
  if installed and ours and rpm.vercmp(installed, ours) > 0 then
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

%preun -p <lua>
if tonumber(arg[2]) == 0 then os.remove("{{dropInPath}}") end

%postun -p <lua>
local function clear(path)
  if posix.stat(path, "type") == "directory" and not posix.readlink(path) then
    for _, name in ipairs(posix.dir(path)) do
      if name ~= "." and name ~= ".." then clear(path .. "/" .. name) end
    end
  end
  os.remove(path)
end
if tonumber(arg[2]) == 0 then
  -- Claude Code, run as root, leaves files of its own beside the plugin.
  clear("{{folder}}/{{pluginFolder}}")
end

%files
%defattr(-, root, root, 755)
{{folder}}/{{pluginFolder}}
%ghost %attr(644, root, root) {{dropInPath}}
