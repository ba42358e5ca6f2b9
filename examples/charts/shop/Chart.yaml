apiVersion: v2
name: shop
description: A small chart with the faults that chartmod mends
version: 0.1.0
