---
- name: Remove the drop-in
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}/{{dropIn}}"
    state: absent

# With `removes`, check mode reports the script as a change.
- name: Remove the plugin's files, unless another managed file names them
  ansible.builtin.script:
    cmd: uninstall.sh
    removes: /
  when: carryover_host.has_plugin
