window.order.push(document.currentScript.src.split("?")[1]);
