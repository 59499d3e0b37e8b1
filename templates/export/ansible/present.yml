---
- name: Mark the shared folders that are empty, so that removal keeps them
  ansible.builtin.file:
    path: "{{ item }}/{{keepMark}}"
    state: touch
    mode: "0644"
  loop: "{{ carryover_host.empty }}"

- name: Remove a plugin folder that users could have changed
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}/{{pluginFolder}}"
    state: absent
  when: not carryover_host.is_sound

# Folders that exist may hold other policy, so their modes stay.
- name: Create the shared folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    owner: "0"
    group: "0"
    mode: "0755"
  loop: "{{ carryover_host.missing }}"

- name: Copy the plugin
  ansible.builtin.copy:
    src: plugin/
    dest: "{{ carryover_host.folder }}/{{pluginFolder}}/"
    owner: "0"
    group: "0"
    mode: "0644"
    directory_mode: "0755"
  diff: false

- name: Write the drop-in
  ansible.builtin.copy:
    src: "drop-in-{{ carryover_host.system }}.json"
    dest: "{{ carryover_host.folder }}/{{dropIn}}"
    owner: "0"
    group: "0"
    mode: "0644"

- name: Check that nothing hides or blocks it
  ansible.builtin.script: check.sh
  changed_when: false
  when: not ansible_check_mode
