---
- name: Remove the drop-in
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}/{{dropIn}}"
    state: absent

- name: Check that no other managed file names the plugin's folder
  ansible.builtin.assert:
    that: not carryover_host.is_needed
    fail_msg: Another managed file names the plugin's folder, so it stays. Take that file's Carryover entries out.
    quiet: true

- name: Remove the plugin
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}/{{pluginFolder}}"
    state: absent

- name: Remove the shared folders that are left empty
  ansible.builtin.command:
    argv: [rmdir, "{{ carryover_host.folder }}{{ item }}"]
    removes: "{{ carryover_host.folder }}{{ item }}"
  loop: ["{{sharedFolders}}", ""]
  register: carryover_pruning
  changed_when: carryover_pruning.rc == 0 and carryover_pruning.start is not none
  failed_when: false
  when: not ansible_check_mode and (carryover_host.folder + item) not in carryover_host.empty

- name: Remove the marks that kept the others
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}{{ item }}/{{keepMark}}"
    state: absent
  loop: ["{{sharedFolders}}", ""]
