"use strict";
// The server checks both things too. This saves sending a large file only to hear no.
{
  const form = document.querySelector("form.upload");
  const { file, confirm } = form.elements;

  file.addEventListener("change", () => {
    const tooLarge = file.files[0]?.size > Number(file.dataset.maxBytes);
    file.setCustomValidity(tooLarge ? file.dataset.tooLarge : "");
    file.reportValidity();
  });

  // The preview no longer shows what would be imported.
  form.addEventListener("input", () => {
    if (confirm) confirm.disabled = true;
  });
}
